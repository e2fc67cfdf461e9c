# The newest Python that every dependency has wheels for, with the newest release of each dependency and light extra.
tests=core.txt

set_up() {
    create python=3.14
    install --python "$home/bin/python" --extra approximate --extra plot --extra sklearn
}

python() {
    "$home/bin/python" "$@"
}
