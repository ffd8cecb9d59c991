import { useEffect, useState } from 'preact/hooks';

/** A value of the browser's that is read again whenever `target` fires the event. */
export function useWatched<T>(target: EventTarget, event: string, read: () => T): [T, () => void] {
  const [value, setValue] = useState(read);
  const update = () => {
    setValue(read());
  };
  useEffect(() => {
    target.addEventListener(event, update);
    update();
    return () => {
      target.removeEventListener(event, update);
    };
  }, [target, event]);
  return [value, update];
}
