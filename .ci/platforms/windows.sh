# Windows on x64, under Debian's Wine 8.
tests=windows.txt

PATH=/usr/lib/wine:$PATH
export WINEPREFIX=$home/wine WINEDEBUG=-all LC_ALL=C.UTF-8
# Use Microsoft's C runtime, and no more of Wine than is needed. Its drivers triple the time of an import.
export WINEDLLOVERRIDES="ucrtbase=n,b;mscoree,mshtml,winedevice.exe,plugplay.exe,winemenubuilder.exe,winedbg.exe="
export WINEPATH=Z:$home/Library/bin PYTHONPATH=Z:${PYTHONPATH//:/;Z:}
trap 'wineserver -k || true' EXIT # This ends the programs of this prefix only.

set_up() {
    create --platform win-64 python=3.12
    rm -r "$home/lib" "$home/DLLs/_wmi.pyd" # The first would hide Lib. Wine lacks a call that the second makes.
    install --python-platform windows --python-version 3.12 --target "$home/Lib/site-packages"
    # Wheels built with Rust need this library, which Wine lacks.
    printf 'LIBRARY bcryptprimitives.dll\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n' > "$home/random.def"
    ld -m i386pep --shared -e 0 -o "$home/bcryptprimitives.dll" "$home/random.def"
    wine64 winecfg -v win10 < /dev/null > /dev/null 2>&1
    wineserver -w
}

python() {
    # Start Wine's services apart, or they would hold the pipes open. Python needs pipes there, not files.
    wineserver -p < /dev/null > /dev/null 2>&1
    wine64 cmd /c exit < /dev/null > /dev/null 2>&1
    true | wine64 "$home/python.exe" "$@" 2>&1 | cat
}
