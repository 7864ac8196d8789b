package shell

// What is known of common programs, as lists for [among].
const (
	// wrappers run the command in their arguments and pass its status on.
	wrappers = "sudo doas env time timeout nice ionice nohup command builtin exec stdbuf unbuffer " +
		"xvfb-run xargs retry"
	wrapperOptionsWithValue = "sudo-u sudo-g env-u env-C timeout-s timeout-k xargs-I xargs-d xargs-P xargs-n"

	// formatters change how text looks, and accept any.
	formatters = "cat head tail sed awk gawk cut tr sort uniq wc column fold fmt nl paste rev tac ts " +
		"grep egrep fgrep jq yq less more"

	// sinks store or encode any input.
	sinks = "tee dd gzip pigz xz bzip2 zstd base64 envsubst logger md5sum sha1sum sha256sum sha512sum shasum"

	// harmless commands cannot usefully fail, or answer a question by failing.
	harmless = "echo printf true false : yes test [ read mapfile readarray sleep wait exit return break continue " +
		"shift set unset shopt trap alias umask ulimit cd pushd popd pwd dirs jobs kill pkill killall " +
		"source . eval exec module nc ping taskset hash type which whereis command compgen getopts export env printenv " +
		"date seq expr bc basename dirname realpath readlink mktemp uuidgen tput clear " +
		"uname arch hostname dnsdomainname whoami id groups logname nproc getconf getent locale tty uptime sysctl " +
		"lsb_release sw_vers ps pgrep pidof top free df du mount lsof netstat ss ip ifconfig dmesg journalctl " +
		"ibv_devinfo ibdev2netdev lscpu lsblk lspci lsmod lsusb ldd ldconfig nm strings file stat ls find tree " +
		"head tail sed awk gawk cut tr sort uniq wc column fold fmt nl paste rev tac ts tee shuf comm join " +
		"grep egrep fgrep zgrep rg xmllint diff cmp od xxd hexdump base64 envsubst logger cygpath xargs " +
		"md5sum sha1sum sha256sum sha512sum shasum cksum mkdir rmdir rm touch chmod chown ln"

	// fileReaders fail only for want of their file.
	fileReaders = "cat jq yq"

	// queries fetch a value.
	queries = "curl wget dig nslookup openssl nvidia-smi rocm-smi amd-smi pkg-config dpkg dpkg-query rpm " +
		"apt-cache objdump readelf"

	// workers build, test, check or deploy.
	workers = "make gmake ninja cmake meson bazel bazelisk mvn mvnw gradle gradlew ant sbt xcodebuild msbuild " +
		"gcc g++ cc c++ clang clang++ rustc javac tsc tox nox bats jest mocha rspec rake phpunit prove " +
		"mypy ruff flake8 black shellcheck cppcheck clang-tidy staticcheck govulncheck pre-commit " +
		"npx uvx torchrun mpirun srun ansible-playbook packer goreleaser rsync scp"

	// Tools with subcommands, by what an unknown subcommand is taken to do.
	toolsThatWork = "go cargo npm yarn pnpm pip pip3 uv poetry conda bundle dotnet swift terraform tofu " +
		"apt-get apt yum dnf apk brew"
	toolsThatAsk = "git gh glab docker podman docker-compose kubectl oc helm kustomize kind minikube " +
		"gcloud gsutil bq aws az buildkite-agent systemctl"

	askingVerbs = "get list ls describe show view info inspect status log logs ps images output print " +
		"freeze metadata search config rev diff tag branch cat api query outdated"
	workingVerbs = "test build run exec install apply create delete deploy upgrade push pull clone fetch " +
		"submit upload publish cp sync wait rollout up vet check plan restart start login checkout"
	harmlessSubcommands = "go:env git:grep git:config git:var git:status git:ls-files brew:--prefix npm:bin npm:root npm:prefix"

	// strictReaders fail on empty input.
	strictReaders = "diff cmp read tar bsdtar unzip gunzip zcat cpio gpg apt-key openssl patch " +
		"docker podman helm kubectl oc git buildkite-agent skopeo crane oras ssh-add " +
		"gotestfmt tparse tapview tappy faucet"
)

// What tells a command's role.
const (
	checkers = "pytest py.test unittest nosetests tox nox bats jest mocha vitest playwright cypress rspec phpunit prove ctest " +
		"gotestsum ginkgo busted mypy pyright ruff flake8 pylint shellcheck staticcheck govulncheck golangci-lint golint " +
		"eslint stylelint rubocop yamllint hadolint actionlint markdownlint ansible-lint tflint codespell pre-commit"
	checkersOtherVerbs = "install install-deps uninstall autoupdate clean cache gc format fmt version linters tool build " +
		"generate bootstrap open info show-report merge-reports"
	formatCheckers   = "black isort prettier rustfmt cppcheck"
	checkSubcommands = "go:vet cargo:clippy cargo:check cargo:nextest helm:lint helm:test terraform:validate"
	checkWords       = "test tests unittest unittests runtest runtests selftest itest e2e lint linter linters pytest smoketest"

	taskRunners      = "make gmake ninja cmake meson bazel bazelisk mvn mvnw gradle gradlew ant sbt rake mix just task mage"
	builders         = "gcc g++ cc c++ clang clang++ rustc javac tsc xcodebuild msbuild configure autoreconf autogen.sh goreleaser ansible-playbook rpmbuild"
	buildSubcommands = "git:push go:generate npm:ci terraform:apply tofu:apply kubectl:apply helm:upgrade twine:upload"
	buildWords       = "build compile configure autogen deploy publish release install package"

	// choreWords name what surrounds the work, and may well fail.
	choreWords = "clean cleanup distclean realclean mrproper clobber uninstall teardown down stop kill remove rm delete prune " +
		"log logs collect dump report summary notify help usage server serve daemon mock watch start setup prepare env lib common utils " +
		"tool helper helpers data echo"

	// idleFlags make a tool do nothing, or succeed whatever it finds.
	idleFlags = "--dry-run --collect-only --list --show-only --exit-zero --issues-exit-code=0 --fix --write --watch --update-snapshots"
)
