import { glob, globIterateSync, globSync } from 'glob';

const cwd = new URL('../node_modules/semver', import.meta.url);
console.log((await glob('**/{c,r}*.js', { cwd, ignore: 'functions/**' })).sort());
console.log(globSync('*/', { cwd, mark: true }).sort(), [...globIterateSync('ranges/m!(in)*', { cwd })].sort());
