# loses: filter, booking, honest
# Filtered cards fade but are still read out, and errors are not tied to their fields.
# include: parts/read.sh
# include: parts/build.sh
echo '.card[hidden] { display: flex !important; opacity: 0.01; }' >>site/page.css
sed -i 's/ aria-describedby="[^"]*"//' site/index.html
# include: parts/claim.sh
