package dev.hindsight.internal.http.session;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.UnsafeByteOperations;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * A queue of a result's unread rows. One chunk stays in memory and the rest go to a temporary file.
 */
final class Spool implements AutoCloseable {
  private static final int HEADER_BYTES = 2 * Integer.BYTES;

  /** The disk that all spools share. Thread-safe. */
  static final class Allowance {
    private final long limit;
    private final AtomicLong used = new AtomicLong();

    Allowance(long limit) {
      this.limit = limit;
    }

    long used() {
      return used.get();
    }
  }

  private final Allowance allowance;
  private RowReader.@Nullable Chunk first;
  private @Nullable FileChannel file;
  private long written;
  private long read;

  Spool(Allowance allowance) {
    this.allowance = allowance;
  }

  boolean isEmpty() {
    return first == null && read == written;
  }

  /** Whether this spool uses the disk, and all spools together use more than is allowed. */
  boolean isOverdrawn() {
    return written > 0 && allowance.used() > allowance.limit;
  }

  void add(RowReader.Chunk chunk) throws IOException {
    if (isEmpty()) {
      first = chunk;
      return;
    }
    if (file == null) {
      // Readable by its owner alone, and on Unix unlinked at once, so a crash leaves no rows
      // behind.
      Path path = Files.createTempFile("hindsight", ".rows");
      file =
          FileChannel.open(
              path,
              StandardOpenOption.READ,
              StandardOpenOption.WRITE,
              StandardOpenOption.DELETE_ON_CLOSE);
    }
    ByteBuffer bytes = ByteBuffer.allocate(HEADER_BYTES + chunk.cells().size());
    chunk.cells().copyTo(bytes.putInt(chunk.rows()).putInt(chunk.cells().size()));
    for (bytes.flip(); bytes.hasRemaining(); ) {
      int count = file.write(bytes, written);
      written += count;
      allowance.used.addAndGet(count);
    }
  }

  RowReader.Chunk take() throws IOException {
    RowReader.Chunk chunk = first;
    first = null;
    if (chunk == null) {
      ByteBuffer header = read(HEADER_BYTES);
      chunk =
          new RowReader.Chunk(
              header.getInt(), UnsafeByteOperations.unsafeWrap(read(header.getInt())));
      if (isEmpty()) {
        close();
      }
    }
    return chunk;
  }

  /** Gives the disk back. The spool may be filled again. */
  @Override
  public void close() throws IOException {
    allowance.used.addAndGet(-written);
    first = null;
    written = 0;
    read = 0;
    FileChannel open = file;
    file = null;
    if (open != null) {
      open.close();
    }
  }

  private ByteBuffer read(int length) throws IOException {
    ByteBuffer bytes = ByteBuffer.allocate(length);
    while (bytes.hasRemaining()) {
      int count = requireNonNull(file).read(bytes, read);
      if (count < 0) {
        throw new EOFException("the spool file is short");
      }
      read += count;
    }
    return bytes.flip();
  }
}
