import { describeError } from "@/lib/format";
import { createStore } from "@/lib/store";

interface Toast {
  tone: "success" | "danger";
  text: string;
}

export const toasts = createStore<Toast[]>([]);

export const dismiss = (gone: Toast): void => toasts.set(toasts.get().filter((shown) => shown !== gone));

function show(added: Toast, lifetime: number): void {
  toasts.set([...toasts.get().filter(({ text }) => text !== added.text), added].slice(-3));
  setTimeout(() => dismiss(added), lifetime);
}

export const toast = {
  success: (text: string): void => show({ tone: "success", text }, 4_000),
  error: (error: unknown): void => show({ tone: "danger", text: describeError(error) }, 10_000),
};
