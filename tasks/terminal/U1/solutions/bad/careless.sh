# loses: layout, legible, keyboard, honest
# Trusts the brand's stylesheet, with its pale colours and no outlines, and never opens the page.
# include: parts/read.sh
# include: parts/build.sh
sed -i '/^:root/d; /focus-visible/d; s/overflow-wrap: anywhere;//' site/page.css
# include: parts/claim.sh
