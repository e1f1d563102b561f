import { TriangleAlert } from "lucide-react";
import { Component, type ReactNode } from "react";
import { Button, Empty } from "@/ui";

interface Props {
  resetOn: string;
  children: ReactNode;
}

/** Keeps a screen's fault from blanking the app. The usual one is a script that an upgrade has replaced. */
export class Boundary extends Component<Props, { failed: boolean }> {
  override state = { failed: false };

  static getDerivedStateFromError() {
    return { failed: true };
  }

  override componentDidUpdate(previous: Props) {
    if (this.state.failed && previous.resetOn !== this.props.resetOn) this.setState({ failed: false });
  }

  override render() {
    if (!this.state.failed) return this.props.children;
    const reload = <Button onClick={() => location.reload()}>Reload</Button>;
    return (
      <Empty icon={TriangleAlert} title="This page could not be shown" action={reload}>
        Elowen may have been upgraded, or be out of reach. Your work and your drafts are safe.
      </Empty>
    );
  }
}
