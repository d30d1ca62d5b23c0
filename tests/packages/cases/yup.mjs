import { array, date, number, object, string } from 'yup';

const order = object({ id: string().uuid().required(), count: number().positive().integer(), on: date(), tags: array(string().trim()) });
console.log(order.cast({ id: 'x', count: '3', on: '2020-02-03T04:05:06Z', tags: [' a '] }));
await order.validate({ id: 'x', count: -1.5 }, { abortEarly: false }).catch((error) => console.log(error.name, error.errors));
