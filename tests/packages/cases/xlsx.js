'use strict';
const XLSX = require('xlsx');
const { show } = require('../input');

const book = XLSX.utils.book_new();
XLSX.utils.book_append_sheet(book, XLSX.utils.json_to_sheet([{ item: 'Café', price: 3.5 }, { item: '茶', price: 1e6 }]), 'Sales');
for (const bookType of ['xlsx', 'xlsb', 'xls', 'ods']) {
  const { Sales } = XLSX.read(XLSX.write(book, { type: 'buffer', bookType, compression: true })).Sheets;
  show([bookType, XLSX.utils.sheet_to_json(Sales), XLSX.utils.sheet_to_csv(Sales)]);
}
show(XLSX.SSF.format('#,##0.00', 1234567.891));
