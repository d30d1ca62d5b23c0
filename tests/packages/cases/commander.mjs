import { Command } from 'commander';
import input from '../input.js';

const program = new Command('shop').exitOverride().configureOutput({ writeErr: console.log });
program.command('buy <item>').option('-n, --count <n>', 'how many', Number, 1).option('--no-bag').action((item, options) => console.log(item, options));
program.parse(['buy', 'tea', '-n3', '--no-bag'], { from: 'user' });
console.log(program.helpInformation());
input.showFailure(() => program.parse(['byu'], { from: 'user' }));
