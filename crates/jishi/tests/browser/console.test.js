// One demo serves them all, in this order.
import './day.js';
import './other-forms.js';
import './pages.js';
