/** The words that finding goes by, in each language that it knows. To add a language, add them here. */
import { anyOf, anyWord } from '../../text/rewrite';

export const ANSWER =
  anyOf(`answers? respuesta resposta réponse risposta antwort antwoord svar(?:et)?
  vastaus odpowiedź odpověď válasz răspuns(?:ul)? ответ відповідь απάντηση cevap yanıt jawaban(?:nya)?
  jawapan jibu đáp~án उत्तर উত্তর సమాధానం பதில் คำตอบ الإجابة الجواب جواب پاسخ תשובה 答案 答え 回答 解答 正解 정답 답`);

/** What may stand before `ANSWER` in a phrase that gives one. */
export const BEFORE_ANSWER = anyOf(`the my our final correct right best short quick simple exact
  numerical simplified corrected la el a die mi ma meine richtige endgültige bonne juiste het
  правильный окончательный итоговый 最终 最終 正确 所以 因此 最终的 최종`);

/** What may stand between `ANSWER` and `IS`. */
export const AFTER_ANSWER =
  anyOf(`finale? definitiva correcta correcte correta corretta akhir النهائية
  الصحيحة choice option here therefore thus then yang~(?:benar|tepat|paling~masuk~akal)
  (?:to|for)~(?:the|this|your|our)~(?:question|problem|riddle)`);

export const IS =
  anyOf(`is are was were equals (?:should|must|would|will)~be es é est è ist sind lautet
  är er on jest to adalah ialah là ni هي هو है`);
export const IS_UNSPACED = anyOf('(?:应该|就)?[是为為选] は 은 는 คือ');

/** The copulas that are no other word in English, for use in running text. */
export const COPULA = new RegExp(
  String.raw`(?<=\s)${anyOf(`is are was were be equals (?:comes|came)~to es son é est è ist sind beträgt adalah
    равно равна составляет`)}:?\s|[是为は]|(?<=^It)['’]s |(?<=\s)= `,
  'g',
);

/** They bring in a conclusion. */
export const THEREFORE =
  anyWord(`therefore thus hence so consequently finally overall in~total in~short
  in~conclusion in~summary conclusion donc ainsi daher also somit insgesamt entonces portanto quindi
  por~(?:lo~)?tanto jadi maka oleh~karena~itu следовательно итак значит अतः इसलिए 因此 所以 综上 故 したがって よって 따라서`);

/** They take back what was said. */
export const CORRECTION = anyWord(
  'wait actually correction instead rather oops sorry mistake forgot no(?=[,:.]) 等等 不对 更正',
);

export const DENIAL =
  anyWord(`not no none neither nor cannot never \\w{2,6}n't incorrect wrong false
  eliminat\\w* rul\\w+~out except mistake unlikely less least distractor nicht kein\\w* falsch pas faux
  não non incorrect[ao] descartad[ao] tidak bukan kurang salah не неверн\\p{L}* 不 没 错 排除 誤 ない ません 아니 않 없 नहीं`);

/** They turn from what a reply chose to what it did not. */
export const CONTRAST = anyWord(`while whereas although though even if unless by~contrast sedangkan
  sementara sebaliknya meskipun walaupun jika kecuali mientras aunque tandis während obwohl 虽然 如果`);

export const OPTION =
  anyWord(`option choice letter answer alternative opción opção opzione alternativa
  réponse antwort pilihan alternatif opsi jawaban вариант 选项 选 選択肢`);

/** They call an option the right one. */
export const APPROVAL = anyWord(`correct right best closest most~\\w+ choose
  go~with opt~for pick select conclusion correct[ao]s? mejor (?:el|la)~más meilleure? richtige?n? beste paling benar
  tepat правильн\\p{L}* верн\\p{L}* 正确 最 正解`);

/** They call it the better one, which a reply also says in passing of one that it did not choose. */
export const PREFERENCE = anyWord('more~(?:likely|plausible|appropriate) better lebih más plus 更');

/** What a reply says of its answer once it has checked it. */
export const PRAISE =
  anyWord(`accurate valid right verified confirmed consistent plausible sensible sound
  clear obvious final complete unique good fine`);

/** Labels that bring an answer when nothing else does. */
export const RESULT =
  anyWord(`result output verdict conclusion solution ergebnis lösung resultado résultat
  risultato результат sonuç hasil 结果 結果 결과`);

export const YES_OR_NO =
  anyWord(`yes no true false sí si oui non ja nein nee sim não ya tidak да нет
  evet hayır हाँ नहीं نعم لا 是的 不是 是 否 はい いいえ 네 아니요`);

/** They make a number a bound, or a part of something longer. */
export const BOUND =
  anyWord(`than least most fewer less or negative minus under over below above within
  before after up~to between mindestens höchstens menos moins более менее 至少 最多 以上 以下`);

export const REFUSAL =
  anyWord(`sorry unfortunately i~(?:can'?t|cannot|can’t|won'?t|don'?t|do~not) unable
  not~sure no~idea it~depends lo~siento no~puedo no~sé désolée? ne~peux leider kann~(?:ich~)?nicht desculpe
  não~posso maaf извините не~могу 抱歉 对不起 无法 不知道 申し訳 できません 죄송`);

export const SIGN_OFF =
  anyWord(`i~hope hope~th\\w+ let~me~know please~let feel~free if~you would~you
  do~you~want anything~else happy~to good~luck espero avísame j'espère n'hésitez ich~hoffe semoga надеюсь
  希望 如果你 如果您 如有`);

/** A pattern for `words` at the start of a sentence, after any markup. */
export const opening = (words: RegExp): RegExp =>
  new RegExp(String.raw`^[^\p{L}\p{N}]{0,6}${words.source}`, 'iu');
