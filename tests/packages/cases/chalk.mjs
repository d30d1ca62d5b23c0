import chalk, { Chalk } from 'chalk';

console.log(chalk.level, chalk.red('as the output allows'));
for (const level of [1, 2, 3]) {
  const paint = new Chalk({ level });
  console.log(JSON.stringify(paint.hex('#ff8800').bold(`a ${paint.underline.bgBlue('b')}\nc`)));
}
