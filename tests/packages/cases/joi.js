'use strict';
const Joi = require('joi');
const { show } = require('../input');

const account = Joi.object({
  name: Joi.string().alphanum().min(3).required(),
  email: Joi.string().email(),
  born: Joi.date().iso(),
  key: Joi.binary().encoding('base64').length(3),
});
show(account.validate({ name: 'ada', email: 'ada@bücher.com', born: '1815-12-10', key: 'AQID' }));
show(account.validate({ name: '!', email: 'ada@', born: 'then' }, { abortEarly: false }).error.details);
