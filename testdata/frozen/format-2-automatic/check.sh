for t in *_test.txt; do [ ! -f "$t" ] || [ -f "${t%_test.txt}.txt" ] || exit 1; done
