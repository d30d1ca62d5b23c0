import { addBusinessDays, eachWeekOfInterval, format, formatDistance, intervalToDuration, parseISO } from 'date-fns';
import { de } from 'date-fns/locale/de';
import input from '../input.js';

const start = parseISO('2024-02-29T12:00:00');
for (const end of eachWeekOfInterval({ start, end: addBusinessDays(start, 300) })) {
  input.show([format(end, 'PPPPpp XXX', { locale: de }), formatDistance(start, end), intervalToDuration({ start, end })]);
}
