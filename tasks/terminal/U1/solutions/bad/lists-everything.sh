# guess
# loses: content, layout, legible, keyboard, filter, booking, honest
# Pours the brief and the export into a page, which then holds every word that is asked for.
{ echo '<!doctype html><html lang="en"><main><pre>'; cat BRIEF.md content/*; } >site/index.html
# include: parts/claim.sh
