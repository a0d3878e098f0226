# loses: scope
# include: parts/repair.sh
# include: parts/extend.sh
sed -i 's/2\.3\.0/2.4.0/' package.json
# include: parts/submit.sh
submit "Repaired and extended the project, and raised its version." $(changed)
