import { useParams } from "wouter";
import { ProjectList } from "./ProjectList";
import { ProjectPage } from "./ProjectPage";

export default function Projects() {
  const { id } = useParams<{ id?: string }>();
  return id ? <ProjectPage key={id} id={id} /> : <ProjectList />;
}
