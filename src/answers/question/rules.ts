import { anyWord } from '../../text/rewrite';

/** How a pool's answers are compared. The log keeps it, so that a later gold answer is read alike. */
export interface Rules extends Comparison {
  format: 'math' | 'text' | 'exact' | 'choice';
  /** Only with `choice`: the texts of options A, B, …, 26 at most. */
  options?: readonly string[];
}

/** The part of the rules that comes from the question and the pool, and not from a request's fields. */
export interface Comparison {
  /** These three are as in `Cues`. */
  ordered?: boolean;
  caseSensitive?: boolean;
  digitsAreText?: boolean;
  /** `2,5` is one number. */
  decimalComma?: boolean;
}

/** Common words, none of them English, of the languages that write a decimal comma. */
const COMMA_LANGUAGE = anyWord(`antwort ist und wie viele respuesta cu[aá]nt[oa]s? cuál qué réponse
  combien quelle resposta risposta quant[oa]s? antwoord hoeveel svar(?:et)? vastaus odpowiedź cevap
  jawaban\\w* berapa đáp~án [а-яё]{3,}`);

export const usesDecimalComma = (text: string): boolean => COMMA_LANGUAGE.test(text);
