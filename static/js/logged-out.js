// Erases the drafts of a user who has logged out. Every logout leads to the login page, with the user's id in a cookie.
const user = document.cookie.match(/(?:^|; )logged_out=(\w+)/)?.[1];

if (user) {
  for (const key of Object.keys(localStorage)) if (key.startsWith(`draft:${user}:`)) localStorage.removeItem(key);
  document.cookie = "logged_out=; path=/; max-age=0";
}
