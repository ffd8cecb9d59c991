import { turnsOf } from '../../conversations/turns';
import type { StoredText } from '../../server/store/schema';
import { RichText } from '../text/rich-text';

export function Question({ question, messages, options }: StoredText) {
  return (
    <div class="card stack tight question">
      {question && <RichText>{question}</RichText>}
      {turnsOf(messages ?? []).map(({ speaker, text, unreadable }) => (
        <div>
          <small>{speaker.toLowerCase()}</small>
          <RichText>
            {[text, ...unreadable.map(({ what }) => `[${what}]`)].join(' ').trim()}
          </RichText>
        </div>
      ))}
      {options && options.length > 0 && (
        <ol type="A">
          {options.map((option) => (
            <li>
              <RichText>{option}</RichText>
            </li>
          ))}
        </ol>
      )}
    </div>
  );
}
