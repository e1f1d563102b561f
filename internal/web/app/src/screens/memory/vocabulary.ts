import {
  Book,
  Briefcase,
  Calendar,
  Code,
  Folder,
  Globe,
  Heart,
  House,
  Lightbulb,
  Star,
  User,
  Wrench,
  type LucideIcon,
} from "lucide-react";
import type { Category, Memory } from "@/api";

export const kinds: Record<Memory["kind"], string> = {
  fact: "Fact",
  preference: "Preference",
  decision: "Decision",
  feedback: "Feedback",
};

export const icons: Record<Category["icon"], LucideIcon> = {
  folder: Folder,
  user: User,
  briefcase: Briefcase,
  code: Code,
  book: Book,
  heart: Heart,
  house: House,
  star: Star,
  lightbulb: Lightbulb,
  wrench: Wrench,
  globe: Globe,
  calendar: Calendar,
};

export const labelOf = ({ name, shared }: Category): string => (shared ? `${name} (shared)` : name);

/** The routes that any change to a memory or a category puts out of date. */
export const refresh: ("/memory" | "/memory/search" | "/memory/categories")[] = [
  "/memory",
  "/memory/search",
  "/memory/categories",
];
