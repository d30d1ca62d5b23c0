const header = (error) => error.stack.split('\n')[0];

class ValidationError extends Error {
  constructor(message) {
    super(message);
    this.name = 'ValidationError';
  }
}
print(header(new ValidationError('no id'))); // expect: ValidationError: no id

const error = new Error('first');
error.message = 'second';
print(header(error)); // expect: Error: second
error.message = 'third';
print(header(error)); // expect: Error: second
