# The oldest Python, with the oldest release that pyproject.toml allows of each dependency and light extra.
tests=core.txt

set_up() {
    create python=3.11
    uv pip compile --quiet --only-binary :all: --python "$home/bin/python" --resolution lowest-direct \
        --extra approximate --extra plot --extra sklearn pyproject.toml > "$home/lowest.txt"
    install --python "$home/bin/python" --requirements "$home/lowest.txt" gensim
}

python() {
    "$home/bin/python" "$@"
}
