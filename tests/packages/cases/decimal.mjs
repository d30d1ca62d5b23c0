import Decimal from 'decimal.js';
import input from '../input.js';

Decimal.set({ precision: 300 });
input.show([Decimal.acos(-1), Decimal.sqrt(2), Decimal.exp(1), Decimal.ln(10), new Decimal(2).pow(0.1), new Decimal(0.1).toBinary(60)]);
