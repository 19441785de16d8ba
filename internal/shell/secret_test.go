package shell

import (
	"strings"
	"testing"
)

func TestMask(t *testing.T) {
	// Each secret stands between « and ».
	for _, marked := range []string{
		`DATABASE_URL=postgres://app:«pw»@localhost/app PGPASSWORD=«pw» sh test.sh`,
		`psql "postgres://app:«p@ss»@db:5432/app" redis://:«a/b+c»@cache`,
		`git clone https://«ghp_0123456789abcdefghij»@example.test/x`,
		`DSN='root:«pw»@tcp(db)/app' go test`,
		`export API_KEY="«a b»" OTHER=1; make`,
		`export "API_KEY=«a b»"`,
		`env -i GITHUB_TOKEN=«a\ b» MYSQL_PWD='«$x»' DB_PASS=$'«a\n»' make`,
		`run --token «v» --api-key=«v» -password '«a b»' --clientSecret «-9x» --verbose`,
		`mvn -Ddb.password=«v» -Dkey=«v» -PapiKey=«v» test`,
		`MAVEN_OPTS="-Xmx1g -Ddb.password=«v» -ea" mvn test`,
		`sh -c 'TOKEN=«v» sh test.sh --secret "«a b»"'`,
		`bash -lc "cd x && sh -c 'KEY=\"«a b»\" make' && ls"`,
		`git -c http.token='«a b»' fetch`,
		`docker run -e "SECRET_KEY_BASE=«a b»" --env=APIKEY=«v» image`,
		`npm test --//registry.test/:_authToken=«v»`,
		`curl 'http://localhost/x?a=1&access_token=«v»&b=2' -H 'Authorization: Bearer «v»' -d '{"password": "«a b»"}'`,
		`app "Server=x;Password=«v»;Db=y" "host=x password=«v» user=y"`,
		`python -c "connect(password='«a b»')"`,
		`TOKEN=«$(echo v)» run "${DB_PASSWORD:-«v»}" ${URL:-a://b:«c»@d}`,
		`x=$(TOKEN=«v» get); args=(--token «v»)`,
		"cat > .env <<EOF\nA=1\nTOKEN=«v»\nEOF\nmake # KEY=«v»",
		"run --token \\\n  «v» next",
		`TOKEN=«v» run --key «v» ( "unfinished`,
		`TOKEN=«pässwörd» é`,
		`DEPLOYKEY=«v» AWSACCESSKEY=«v» JWTSECRETKEY=«v» SECRETVALUE=«v» STRIPEKEY=«v» run --pwd «v» 'a;PWD=«v»'`,
		`git clone https://«v»:«x-oauth-basic»@host/x https://«v»:@host/y`,
		`curl -u me:«v» -su "me:«a b»" -ume:«v» --user=me:«v» --proxy-user me:«v» -H a:b http://host:80`,
		`mysql -uroot -p«v» db && docker exec db mysqldump -p'«a b»' && redis-cli -a «v» ping`,

		`mkdir -p a/b && cp -pr a b && docker run -u 1000:1000 -p80:80 x && mysql -p db -P3306 -p$PW && curl -u me`,
		`HOTKEY=f1 SECRETARY=jo SECRETSDIR=/x OLDPWD=/y make`,
		`pytest -k name --keyword x tests/test_token.py::test_key`,
		`MONKEY=1 KEYBOARD=us PWD=/x BYPASS=1 PASS_RATE=9 TOKENIZERS_PARALLELISM=false make`,
		`jest --passWithNoTests src --no-password db --password-stdin x --key-file k.pem --token --verbose`,
		`TOKEN=$CI_TOKEN KEY= run --password "${PW}" postgres://app:$PW@db`,
		`sh -c 'cd x; TOKEN=$CI_TOKEN make'`,
		`curl http://localhost:3000/@scope/x http://localhost:$PORT/@x ssh://git@host:22/x`,
		`grep -q token src/key.go && echo secret done`,
	} {
		script := strings.NewReplacer("«", "", "»", "").Replace(marked)
		var want strings.Builder
		for part := range strings.SplitSeq(marked, "»") {
			open, _, hasSecret := strings.Cut(part, "«")
			want.WriteString(open)
			if hasSecret {
				want.WriteString(Masked)
			}
		}
		got := Mask(script)
		if got != want.String() {
			t.Errorf("Mask(%s)\n got %s\nwant %s", script, got, &want)
		}
		if again := Mask(got); again != got {
			t.Errorf("masking %s again gives %s", got, again)
		}
	}
}

func TestHide(t *testing.T) {
	secrets := SecretsOf(`PASSWORD=test USE_KEY=1 run`, `sh -c 'run --token "open sesame"' a://b:hunter22@c`)
	for output, want := range map[string]string{
		"test_login[test] failed 1 time": "test_login[***] failed 1 time",
		"TestDoor/open_sesame":           "TestDoor/***",
		"said open sesame to xhunter22x": "said *** to x***x",
	} {
		if got := secrets.Hide(output); got != want {
			t.Errorf("Hide(%q) = %q, want %q", output, got, want)
		}
	}
}

func FuzzMask(f *testing.F) {
	f.Add(`sh -c "A=\"$B\" --key 'c d'" # e`)
	f.Add("a `b \\`c\\`` <<-E\n\t${KEY:-x}\nE")
	f.Fuzz(func(t *testing.T, script string) {
		if masked := Mask("TOKEN=hunter22 run\n" + script); !strings.HasPrefix(masked, "TOKEN=***") {
			t.Errorf("the first secret shows in %q", masked)
		}
	})
}
