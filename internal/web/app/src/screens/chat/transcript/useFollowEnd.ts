import { useCallback, useLayoutEffect, useRef, useState } from "react";

const nearEnd = 24;

/** Keeps a scroller at its end as its one child grows, until the reader scrolls up. */
export function useFollowEnd() {
  const scroller = useRef<HTMLDivElement>(null);
  const following = useRef(true);
  const [away, setAway] = useState(false);
  const setFollowing = useCallback((value: boolean) => {
    following.current = value;
    setAway(!value);
    if (value) scroller.current?.scrollTo({ top: scroller.current.scrollHeight });
  }, []);

  useLayoutEffect(() => {
    const element = scroller.current;
    if (!element?.firstElementChild) return;
    const measure = () => ({ top: element.scrollTop, room: element.scrollHeight - element.clientHeight });
    let last = measure();
    const sizes = new ResizeObserver(() => {
      if (following.current || measure().room <= 0) setFollowing(true);
      last = measure();
    });
    sizes.observe(element);
    sizes.observe(element.firstElementChild);

    const listening = new AbortController();
    const options = { passive: true, signal: listening.signal };
    function onScroll() {
      const now = measure();
      const gap = now.room - now.top;
      // A change of size moves the position too, and is not the reader's doing.
      if (now.top < last.top && now.room === last.room && gap > 2) setFollowing(false);
      else if (!following.current && now.top > last.top && gap < nearEnd) setFollowing(true);
      last = now;
    }
    element.addEventListener("scroll", onScroll, options);
    // What the reader unfolds must not be scrolled away from them.
    function onClick({ target }: Event) {
      if ((target as Element).closest("[data-row] [aria-expanded=false]") && measure().room > 0) setFollowing(false);
    }
    element.addEventListener("click", onClick, options);
    return () => {
      sizes.disconnect();
      listening.abort();
    };
  }, [setFollowing]);

  return { scroller, away, setFollowing };
}
