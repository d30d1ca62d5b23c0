// The input is a config file of `mayfly serve`, in JSON. It is either refused with the key of its mistake, or gives
// every tenant all its limits, each of them finite.
'use strict';

function checkSettings({ limits, origins }, fail, isOrigin) {
  const values = Object.values(limits);
  if (values.length !== 9 || !values.every(Number.isSafeInteger)) fail(`the limits are ${JSON.stringify(limits)}`);
  for (const origin of origins) if (origin !== 'public' && !isOrigin(origin)) fail(`${origin} would be refused later`);
}

({ checkConfig, fail, isOrigin }) => (text) => {
  const given = JSON.parse(text);
  try {
    const { all, tenants } = checkConfig(given, (folder) => (folder.length % 2 ? undefined : `/${folder}`));
    for (const settings of [all, ...tenants.values()]) checkSettings(settings, fail, isOrigin);
  } catch (error) {
    if (error.code !== 'ERR_INVALID_CONFIG' || /\n/.test(error.message)) fail(error.stack);
  }
};
