import { render } from 'preact';
import { App } from './app.js';
import { keepToken } from './connection.js';

keepToken();
render(<App />, document.body);
