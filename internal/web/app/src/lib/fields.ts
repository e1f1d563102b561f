import { useState } from "react";

type TextKey<T> = { [K in keyof T]: T[K] extends string ? K : never }[keyof T];

export interface Fields<T> {
  values: T;
  set: (changes: Partial<T>) => void;
  /** The props that tie an Input, Textarea or Select to one value. */
  bind: (name: TextKey<T>) => { value: string; onChange: (event: { target: { value: string } }) => void };
}

export const fieldsOf = <T>(values: T, set: Fields<T>["set"]): Fields<T> => ({
  values,
  set,
  bind: (name) => ({
    value: values[name] as string,
    onChange: ({ target }) => set({ [name]: target.value } as Partial<T>),
  }),
});

/** The values of a form. */
export function useFields<T extends object>(initial: T): Fields<T> {
  const [values, setValues] = useState(initial);
  return fieldsOf(values, (changes) => setValues((before) => ({ ...before, ...changes })));
}
