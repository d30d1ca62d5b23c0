#!/usr/bin/env bash
# install.sh PREFIX: installs each client outside the checkout, from a package and from a git URL, and has it drive the
# mayfly that is installed under PREFIX: the example, and 1,000 snippets at once.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
"$root/tools/need-npm" "$root/examples/agent-sandbox"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export PATH=$1/bin:$PATH
unset MAYFLY_COMMAND
cd "$scratch"

"$root/tools/pack-clients" .
# A repository of the files as they are now, committed or not.
git init -q repository
cp -r "$root/package.json" "$root/clients" repository
git -C repository add .
git -C repository -c user.name=test -c user.email=test@example.com -c commit.gpgsign=false commit -qm 'The clients'
expected=$(sed -n '/^```text$/,/^```$/{/^```/!p}' "$root/examples/agent-sandbox/README.md")

# check FOLDER NPM_SOURCE PIP_SOURCE
check() (
    mkdir "$1" && cd "$1"
    echo '{}' >package.json
    npm install --silent --no-audit --no-fund "$2"
    python3 -m pip install --quiet --no-index --disable-pip-version-check --no-cache-dir --target python "$3" 2> >(grep -v "as the 'root' user" >&2)
    export PYTHONPATH=$PWD/python SANDBOX_CLIENT=$PWD/node_modules/mayfly-sandbox
    cp "$root"/examples/agent-sandbox/{agent.js,agent.py,turns.json} .
    cp -r "$root/examples/agent-sandbox/node_modules/lodash" node_modules
    diff <(echo "$expected") <(node agent.js)
    diff <(echo "$expected") <(python3 agent.py)
    node --input-type=module -e "import { Sandbox, SandboxError } from 'mayfly-sandbox';"

    node -e "require('$root/tests/sandbox/surroundings').writeProject('project')"
    cd project
    node "$root/tests/sandbox/cases/crowd.js"
    python3 -B "$root/tests/sandbox/process/python_client.py" -k crowd 2>log || { cat log && false; }
)

check packed "$scratch"/mayfly-sandbox-*.tgz "$scratch"/mayfly_sandbox-*.whl &
check cloned "git+file://$scratch/repository" "git+file://$scratch/repository#subdirectory=clients/python"
wait $!
echo "clients: passed"
