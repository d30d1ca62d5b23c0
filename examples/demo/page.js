'use strict';

/**
 * A Markdown page that is different for every worker.
 * @param {number} id
 * @returns {string}
 */
exports.pageFor = (id) => `# Tenant ${id}

Every tenant has a **heap of its own**, and shares *compiled code* with the rest.
It can be [ended](https://example.com/tenants/${id}) at any instant.

## Today

1. Start in \`${id % 97}\` steps
2. Render this page
   - with a nested list
   - and ~~no~~ some emphasis

| Item | Count |
|------|------:|
| requests | ${id * 7} |
| errors | 0 |

> A quotation, for worker ${id}.

\`\`\`js
const answer = ${id} < 42;
\`\`\`
`;
