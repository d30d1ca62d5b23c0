import yargs from 'yargs';

const parser = () => yargs().scriptName('shop').locale('de').command('buy <item>', 'buy one').option('count', { alias: 'n', type: 'number', default: 1 }).strict().wrap(60);
console.log(parser().parse('buy tea -n 3'));
parser().parse('buy tea --colour', (error, values, output) => console.log(output));
