// Keeps libjbig, which is under the GPL, out of libtiff. JBIG is only for images of one bit, and
// without a decoder libtiff reports that it has none.

int install_no_jbig_decoder(void* file, int scheme) asm("__wrap_TIFFInitJBIG");
int install_no_jbig_decoder(void* /*file*/, int /*scheme*/) { return 1; }
