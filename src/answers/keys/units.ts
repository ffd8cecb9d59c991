/** Each unit's symbol, then its other names. Names match in any case and with a plural s. */
const UNITS = `
  mm millimeter millimetre 毫米 | cm centimeter centimetre 厘米 | m meter metre 米
  km kilometer kilometre 千米 公里 | in inch inches | ft foot feet | yd yard | mi mile
  mg milligram | g gram 克 | kg kilogram kilo 千克 公斤 | lb pound | oz ounce | ton | tonne
  mL ml milliliter millilitre | L liter litre 升 | gal gallon | quart | pint | cup
  tsp teaspoon | tbsp tablespoon | acre | hectare
  ms millisecond | s sec second 秒 | min minute 分钟 | h hr hour 小时 | day 天
  week | month | yr year | decade | century centuries
  rad radian | C celsius | F fahrenheit | K kelvin | N newton | J joule | W watt | V volt
  A amp ampere | ohm Ω | Hz hertz | Pa pascal | mol mole | cal calorie | kcal kilocalorie
  bit | byte | KB kilobyte | MB megabyte | GB gigabyte | TB terabyte
  cent ¢ | penny pennies pence | nickel | dime | quarter
  € euro eur | £ | ¥ yen yuan 元 | ₹ rupee`;

const SYMBOLS = new Map(
  UNITS.trim()
    .split(/\s*[|\n]\s*/)
    .flatMap((unit) => {
      const names = unit.split(' ');
      return names.map((name) => [name, names[0]!] as const);
    }),
);

/** The symbol of a unit. Short names keep their case: mm is not Mm. */
export function unitSymbol(word: string): string | undefined {
  const name = word.length > 2 ? word.toLowerCase() : word;
  return SYMBOLS.get(name) ?? (name.length > 2 ? SYMBOLS.get(name.replace(/s$/, '')) : undefined);
}

/**
 * Words that multiply the number before them. Dollars and degrees count as 1 here, and are
 * added to the key after the arithmetic.
 */
const SCALES = new Map(
  Object.entries({
    '%': '0.01',
    tenth: '0.1',
    hundredth: '0.01',
    thousandth: '0.001',
    ten: '10',
    dozen: '12',
    hundred: '100',
    thousand: '1e3',
    万: '1e4',
    萬: '1e4',
    lakh: '1e5',
    crore: '1e7',
    億: '1e8',
    ...Object.fromEntries(
      'millón millones millionen milhões milioni juta млн миллиона миллионов'
        .split(' ')
        .map((word) => [word, '1e6']),
    ),
    ...Object.fromEntries(
      'mil mille tausend ribu тысяч тысячи 千'.split(' ').map((word) => [word, '1e3']),
    ),
    million: '1e6',
    亿: '1e8',
    billion: '1e9',
    trillion: '1e12',
    dollar: '1',
    usd: '1',
    degree: '1',
    deg: '1',
    度: '1',
    unit: '1',
    个: '1',
  }),
);

export const scaleOf = (word: string): string | undefined =>
  SCALES.get(word.toLowerCase()) ?? SCALES.get(word.toLowerCase().replace(/s$/, ''));
