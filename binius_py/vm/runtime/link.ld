/* No header of the file is loaded, so names of files and symbols do not change the program. */
ENTRY(_start)

PHDRS {
    code PT_LOAD FLAGS(5);
    constants PT_LOAD FLAGS(4);
    data PT_LOAD FLAGS(6);
}

SECTIONS {
    .text 0x10000 : { *(.text .text.*) } :code

    .rodata ALIGN(4096) : {
        __init_array_start = .;
        KEEP(*(SORT_BY_INIT_PRIORITY(.init_array.*) .init_array))
        __init_array_end = .;
        KEEP(*(.fini_array .fini_array.*))
        ASSERT(. == __init_array_end, "exit runs no destructors: call them from main");
        *(.rodata .rodata.* .srodata .srodata.*)
        . = ALIGN(4);
    } :constants

    /* Small variables lie within reach of gp, which spares an instruction at each use. */
    .data ALIGN(4096) : {
        *(.data .data.*)
        __global_pointer$ = . + 0x800;
        *(.sdata .sdata.*)
    } :data
    .bss (NOLOAD) : { *(.sbss .sbss.* .bss .bss.* COMMON) } :data

    /DISCARD/ : { *(.eh_frame .comment) }
}
