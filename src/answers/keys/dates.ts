/** One key for a date, in any spelling that leaves no doubt which part is the day. */
import { stripMarkup } from '../../text/markup';
import { plainText } from './text';

/** In English, German, Spanish, French, Italian, Portuguese, Dutch, Indonesian and Russian. */
const MONTHS = `
  january jan januar enero janvier gennaio janeiro januari января
  february feb februar febrero février febbraio fevereiro februari февраля
  march mar märz marzo mars março maart maret марта
  april apr abril avril aprile апреля
  may mai mayo maggio maio mei мая
  june jun juni junio juin giugno junho июня
  july jul juli julio juillet luglio julho июля
  august aug agosto août augustus agustus августа
  september sep sept septiembre septembre settembre setembro сентября
  october oct oktober octubre octobre ottobre outubro октября
  november nov noviembre novembre novembro ноября
  december dec dezember diciembre décembre dicembre dezembro desember декабря`
  .trim()
  .split('\n')
  .map((names) => names.trim().split(' '));

const DAY = String.raw`(?<day>\d{1,2})(?:st|nd|rd|th|er|\.)?`;
const NAME = String.raw`(?<name>\p{L}{3,10})\.?`;
const YEAR = String.raw`(?<year>\d{4})`;

const SPELLINGS = [
  String.raw`${YEAR} ?[-/.年년] ?(?<month>\d{1,2}) ?[-/.月월] ?(?<day>\d{1,2}) ?[日号일]?`,
  String.raw`(?<first>\d{1,2})(?<mark>[-/.])(?<second>\d{1,2})\k<mark>${YEAR}`,
  String.raw`(?:the |le |el |am )?${DAY}(?: of| de)?[ -]${NAME}(?:,?(?: de)?[ -]${YEAR}(?: г\.?| года)?)?`,
  String.raw`${NAME} (?:the )?${DAY}(?:,? ${YEAR})?`,
].map((spelling) => new RegExp(`^(?:on )?(?:[a-z]+day,? )?${spelling}$`, 'u'));

export function dateKey(answer: string): string | null {
  if (answer.length > 60 || !/\p{Nd}/u.test(answer) || /^\d*$/.test(answer)) return null;
  const text = stripMarkup(plainText(answer)).toLowerCase();
  const parts = SPELLINGS.map((spelling) => spelling.exec(text)?.groups).find(Boolean);
  if (!parts) return null;

  let [month, day] = [parts.name ? monthNamed(parts.name) : Number(parts.month), Number(parts.day)];
  if (parts.first) {
    [month, day] = [Number(parts.first), Number(parts.second)].sort((a, b) => a - b) as [
      number,
      number,
    ];
    // 01/02/2024 is one day in Europe and another in America.
    if (day <= 12 && day !== month) return null;
  }
  const isDate = month >= 1 && month <= 12 && day >= 1 && day <= 31;
  return isDate ? `date ${parts.year ?? '?'}-${month}-${day}` : null;
}

/** From 1 to 12, or 0 for any other word. */
const monthNamed = (name: string): number => MONTHS.findIndex((names) => names.includes(name)) + 1;
