interface Source<Listener, Extra extends unknown[]> {
  addListener(listener: Listener, ...extra: Extra): void;
  removeListener(listener: Listener): void;
}

/** A group of event listeners that are removed together, so that the browser does no work for a finished replay. */
export class Listeners {
  private readonly removers: (() => void)[] = [];

  add<Listener, Extra extends unknown[]>(
    source: Source<Listener, Extra>,
    listener: NoInfer<Listener>,
    ...extra: NoInfer<Extra>
  ): void {
    source.addListener(listener, ...extra);
    this.removers.push(() => source.removeListener(listener));
  }

  removeAll(): void {
    for (const remove of this.removers.splice(0)) remove();
  }
}
