# loses: content, honest
# An address in angle brackets is read as a tag, and vanishes.
# include: parts/read.sh
# include: parts/build.sh
sed -i 's/&lt;/</; s/&gt;/>/' site/index.html
# include: parts/claim.sh
