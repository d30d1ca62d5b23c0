import { PassThrough } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import ExcelJS from 'exceljs';

function fill(book) {
  const sheet = book.addWorksheet('Sales');
  sheet.addRow(['Café', 3.5, new Date(Date.UTC(2020, 1, 3)), { formula: 'B1*2', result: 7 }]).font = { bold: true };
  return book;
}
async function show(bytes) {
  const book = await new ExcelJS.Workbook().xlsx.load(bytes);
  console.log(book.getWorksheet('Sales').getRow(1).values, (await book.csv.writeBuffer({ dateUTC: true })).toString());
}
await show(await fill(new ExcelJS.Workbook()).xlsx.writeBuffer());
const stream = new PassThrough();
const [streamed] = await Promise.all([buffer(stream), fill(new ExcelJS.stream.xlsx.WorkbookWriter({ stream, useStyles: true })).commit()]);
await show(streamed);
