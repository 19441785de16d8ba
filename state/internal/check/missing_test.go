package check

import "testing"

// The outputs are those of npm 11, pnpm 9, yarn 1, GNU Make 4.3, Python 3.11, cargo 1.95,
// Go 1.26, bash, dash and Playwright, with shorter paths.
func TestCouldNotRun(t *testing.T) {
	const (
		noScript = "npm error Missing script: \"test\"\nnpm error\n" +
			"npm error To see a list of scripts, run:\nnpm error   npm run\n"
		noBrowser = "  1) a.spec.js:2:1 › a\n\n" +
			"    Error: browserType.launch: Executable doesn't exist at /cache/chrome\n\n" +
			"  1 failed\n    a.spec.js:2:1 › a\n"
		yarnInfo = "info Visit https://yarnpkg.com/en/docs/cli/run for documentation about this command.\n"
	)
	for _, c := range []struct {
		command string
		exit    int
		output  string
		want    bool
	}{
		{"./gone.sh", 127, "", true},
		{"./plain.txt", 126, "", true},
		{"npm test", 1, noScript, true},
		{
			"npm test", 254,
			"npm error code ENOENT\nnpm error enoent Could not read package.json: Error: ENOENT\n" +
				"npm error enoent\n", true,
		},
		{
			"npx --no playwright test", 1,
			"npm error npx canceled due to missing packages and no YES option: [\"playwright@1.66.1\"]\n", true,
		},
		{"pnpm test", 1, "\u2009ERR_PNPM_NO_SCRIPT\u2009 Missing script: test\n\nCommand \"test\" not found.\n", true},
		{
			"pnpm e2e", 254, "undefined\n\u2009ERR_PNPM_RECURSIVE_EXEC_FIRST_FAIL\u2009 Command \"e2e\" not found\n",
			true,
		},
		{
			"pnpm test", 1,
			"> jest\n\nsh: 1: jest: not found\n\u2009ELIFECYCLE\u2009 Command failed.\n" +
				"\u2009WARN\u2009  Local package.json exists\n", true,
		},
		{"yarn test", 1, "yarn run v1.22.22\nerror Command \"test\" not found.\n" + yarnInfo, true},
		{"make test", 2, "make: *** No rule to make target 'test'.  Stop.\n", true},
		{"make test", 2, "make[1]: *** No rule to make target 'test'.  Stop.\nmake[1]: Leaving directory '/p'\n", true},
		{"make", 2, "make: *** No targets specified and no makefile found.  Stop.\n", true},
		{"make test", 2, "bats\nmake: bats: No such file or directory\nmake: *** [Makefile:6: test] Error 127\n", true},
		{
			"make test", 2,
			"python3 -m nose2\n/bin/python3: No module named nose2\nmake: *** [Makefile:8: test] Error 1\n", true,
		},
		{"python3 -m nose2", 1, "/bin/python3: No module named nose2\n", true},
		{"./test.sh", 1, "/bin/python3: No module named pytest\n", true},
		{
			"python3 -m a.b", 1,
			"/bin/python3: Error while finding module specification for 'a.b' " +
				"(ModuleNotFoundError: No module named 'a')\n", true,
		},
		{
			"python3 gone.py", 2, "/bin/python3: can't open file '/p/gone.py': [Errno 2] No such file or directory\n",
			true,
		},
		{
			"cargo nextest run", 101,
			"error: no such command: `nextest`\n\nhelp: view all installed commands with `cargo --list`\n", true,
		},
		{"go tool gone", 2, "go: no such tool \"gone\"\n", true},
		{"sh gone.sh", 2, "sh: 0: cannot open gone.sh: No such file\n", true},
		{"cd gone && make", 1, "bash: line 1: cd: gone: No such file or directory\n", true},
		{"npx playwright test", 1, noBrowser, true},

		{"npm test || true", 0, noScript, false},
		{"false", 1, "", false},
		{"npx playwright test", 1, noBrowser + "  2 passed (1.2s)\n", false},
		{"go test ./... && gone", 127, "ok  \texample.com/a\t0.01s\nbash: line 1: gone: command not found\n", false},
		{"go test ./...", 1, "./a_test.go:5:2: undefined: Add\nFAIL\texample.com/a [build failed]\nFAIL\n", false},
		{"cargo test", 101, "error: could not compile `a` (lib test) due to 1 previous error\n", false},
		{"make test", 2, "make: *** No rule to make target 'add.o', needed by 'test'.  Stop.\n", false},
		{
			"make test", 2, "make[1]: *** No rule to make target 'add'.  Stop.\nmake: *** [Makefile:4: test] Error 2\n",
			false,
		},
		{"python3 test_a.py", 1, "    import a\nModuleNotFoundError: No module named 'a'\n", false},
		{
			"python3 -m t.a", 1,
			"/bin/python3: Error while finding module specification for 't.a' " +
				"(ModuleNotFoundError: No module named 'app')\n", false,
		},
		{"./test.sh", 1, "/bin/python3: No module named app\n", false},
		{"sh test.sh", 2, "test.sh: 1: .: cannot open ./lib.sh: No such file\n", false},
		{"nvm use; mocha", 1, "bash: line 1: nvm: command not found\n  1 failing\n", false},
		{"mocha", 1, noScript + "  1 failing\n", false},
		{"yarn test", 1, "error Command failed with exit code 1.\n" + yarnInfo, false},
	} {
		out, err := newOutput(Spec{})
		if err != nil {
			t.Fatal(err)
		}
		_, _ = out.Write([]byte(c.output))
		result := Result{Exit: c.exit}
		out.describe(&result, nil)
		if got := couldNotRun(c.command, result, &out.tail); got != c.want {
			t.Errorf("%s, exit %d: got %t for\n%s", c.command, c.exit, got, c.output)
		}
	}
}
