# Linux on aarch64, under qemu.
tests=arm.txt

set_up() {
    create --platform linux-aarch64 python=3.13 sysroot_linux-aarch64
    install --python-platform aarch64-manylinux_2_28 --python-version 3.13 --extra sklearn \
        --target "$home/lib/python3.13/site-packages"
    # Python takes this script for itself, so that its subprocesses are emulated too.
    cat > "$home/bin/emulated" << END
#!/bin/sh
exec qemu-aarch64 -cpu neoverse-n1 -L "$home/aarch64-conda-linux-gnu/sysroot" -0 "\$0" "$home/bin/python3.13" "\$@"
END
    chmod +x "$home/bin/emulated"
}

python() {
    "$home/bin/emulated" "$@"
}
