import type { Message } from '../../ranking/request';
import type { StoredText } from '../../server/store/schema';
import { RichText } from '../text/rich-text';

export function Question({ question, messages, options }: StoredText) {
  return (
    <div class="card stack tight question">
      {question && <RichText>{question}</RichText>}
      {messages?.map((message) => (
        <div>
          <small>{message.role}</small>
          <RichText>{textOf(message)}</RichText>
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

function textOf({ content }: Message): string {
  return typeof content === 'string' ? content : content.map(({ text }) => text).join('\n');
}
