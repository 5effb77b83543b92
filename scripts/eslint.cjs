const globals = require('globals');

module.exports = [
	require('@eslint/js').configs.recommended,
	{languageOptions: {globals: {...globals.node, ...globals.browser, ...globals.worker}}},
];
