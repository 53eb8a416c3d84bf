import js from '@eslint/js';
import globals from 'globals';

export default [
  { ignores: ['static/lib'] },
  js.configs.recommended,
  {
    files: ['static/js/**'],
    languageOptions: { globals: globals.browser },
    rules: {
      eqeqeq: 'error',
      'prefer-const': 'error',
      'no-restricted-properties': ['error',
        ...['innerHTML', 'outerHTML', 'insertAdjacentHTML'].map((property) => ({ property, message: 'Data stays text: use h().' }))],
    },
  },
];
