import ejs from 'ejs';

console.log(ejs.render('<% for (const user of users) { -%>\n<li><%= user %> <%- user %></li>\n<% } -%>', { users: ['<ada>', 'b&b'] }));
console.log(await ejs.render('<%= await later %>', { later: Promise.resolve(7) }, { async: true }));
try {
  ejs.render('one\n<%= absent %>', {}, { filename: 'page.ejs' });
} catch (error) {
  console.log(error.message);
}
