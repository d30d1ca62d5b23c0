const padded = "!".padStart(10001, "abc");
print(padded.length + padded.slice(-5)); // expect: 10001abca!
print("ab".repeat(5001) === Array(5002).join("ab")); // expect: true
print("A\u03A3 ".repeat(20000).toLowerCase() === "a\u03C2 ".repeat(20000)); // expect: true
print("xe\u0301".repeat(20000).normalize() === "x\u00E9".repeat(20000)); // expect: true
print(["b", "B", "a1", "a_", "A", "ab"].sort((a, b) => a.localeCompare(b)).join()); // expect: A,a_,a1,ab,b,B
