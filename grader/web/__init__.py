"""The site: sign-in, the students' pages, the staff's pages and the HTTP API."""
