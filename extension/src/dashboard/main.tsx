import { render } from "preact";

render(<h1>Surefoot</h1>, document.body);
