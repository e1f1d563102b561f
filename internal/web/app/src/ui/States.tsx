import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "./Button";
import { ErrorNotice } from "./Notice";
import { Spinner } from "./Spinner";
import styles from "./States.module.css";

/** It appears after a moment, so that a quick answer shows no flicker. */
export function Loading() {
  return (
    <div role="status" className={styles.loading}>
      <Spinner />
      Loading…
    </div>
  );
}

interface EmptyProps {
  icon: LucideIcon;
  title: string;
  action?: ReactNode;
  children?: ReactNode;
}

export function Empty({ icon: Icon, title, action, children }: EmptyProps) {
  return (
    <div className={styles.empty}>
      <span className={styles.icon}>
        <Icon aria-hidden />
      </span>
      <strong>{title}</strong>
      {children && <p>{children}</p>}
      {action && <div className={styles.action}>{action}</div>}
    </div>
  );
}

interface LoadedProps<T> {
  /** What `useGet` or `useList` returned. */
  query: {
    data: T | undefined;
    error: unknown;
    refetch: () => unknown;
    hasNextPage?: boolean;
    isFetchingNextPage?: boolean;
    fetchNextPage?: () => unknown;
  };
  /** Shown in place of a list without items. */
  empty?: ReactNode;
  children: (data: T) => ReactNode;
}

/** Shows a query: loading, failed, empty, or its data with a button for the next page. */
export function Loaded<T>({ query, empty, children }: LoadedProps<T>) {
  const { data, error } = query;
  if (data === undefined) return error ? <ErrorNotice error={error} retry={query.refetch} /> : <Loading />;
  if (empty && Array.isArray(data) && data.length === 0) return empty;
  return (
    <>
      {children(data)}
      {query.hasNextPage && (
        <Button small variant="ghost" busy={query.isFetchingNextPage} onClick={() => query.fetchNextPage?.()}>
          Show more
        </Button>
      )}
    </>
  );
}
