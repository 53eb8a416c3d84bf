// Names and values become SQL only through here.

/** @typedef {{schema: string, name: string}} Name */

/** @param {string} name */
const quoteName = (name) => `"${name.replaceAll('"', '""')}"`;

/** @param {string} text */
const quoteText = (text) => `E'${text.replaceAll('\\', '\\\\').replaceAll("'", "''")}'`;

/** @param {Name} object */
export const quoteRelation = ({ schema, name }) => `${quoteName(schema)}.${quoteName(name)}`;

/** A role's own dialect would take quoted names and strings for something else. @param {string} sql */
export const inOurDialect = (sql) => `SET sql_dialect = 'postgres';\n${sql}`;

/**
 * Fills in :schema and :name as strings, and :relation as a name. It makes one pass, so a name may hold those words too.
 * @param {string} sql
 * @param {Name} object
 */
export function fillIn(sql, object) {
  return sql.replace(/:(schema|name|relation)\b/g, (_, /** @type {keyof Name | 'relation'} */ word) =>
    word === 'relation' ? quoteRelation(object) : quoteText(object[word]));
}
