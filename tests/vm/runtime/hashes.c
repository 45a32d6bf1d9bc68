/* Each line of the input gives an offset and a length in a message of counting bytes. */
#include <binius.h>
#include <stdio.h>

int main(void) {
    static _Alignas(4) uint8_t message[8000];
    for (int i = 0; i < sizeof message; i++) message[i] = i % 251;
    for (int offset, length; scanf("%d %d", &offset, &length) == 2;) {
        uint8_t digests[1 + 96];
        binius_sha256(message + offset, length, digests + 1);
        binius_keccak256(message + offset, length, digests + 33);
        binius_blake3(message + offset, length, digests + 65);
        fwrite(digests + 1, 1, 96, stdout);
    }
}
