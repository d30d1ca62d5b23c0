print((269.2625).toLocaleString(), (1e-7).toLocaleString(), (100).toLocaleString()); // expect: 269.263 0 100
