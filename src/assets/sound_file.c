// Sound files, through libsndfile.
#include "assets/sound_data.h"

#include <fcntl.h>
#include <math.h>
#include <sndfile.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { BATCH_SAMPLES = 8192, LEAD_FRAMES = 16384 };

// A WAV file's sizes are 32 bits wide.
constexpr uint32_t MOST_WAV_FRAMES = (UINT32_MAX - 64) / 4;

// It reads from a descriptor, or from the bytes that the host has lent.
struct khora_sound_reader {
    const khora_asset_settings* settings;
    SNDFILE* handle;
    int descriptor;
    khora_file lent;
    sf_count_t size;
    sf_count_t position;
    khora_downmix downmix;
    float batch[BATCH_SAMPLES];
};

struct khora_sound_writer {
    const khora_allocator* allocator;
    SNDFILE* handle;
    int descriptor; // Until `handle` takes it over.
    int sample_rate;
    uint64_t frames;
    short batch[BATCH_SAMPLES];
};

static sf_count_t get_size(void* state) {
    return ((const khora_sound_reader*)state)->size;
}

static sf_count_t get_position(void* state) {
    return ((const khora_sound_reader*)state)->position;
}

static sf_count_t seek(sf_count_t offset, int whence, void* state) {
    khora_sound_reader* reader = state;
    sf_count_t origin = whence == SEEK_CUR ? reader->position : 0;
    origin = whence == SEEK_END ? reader->size : origin;
    if (offset < -origin || offset > INT64_MAX - origin) {
        return -1;
    }
    reader->position = origin + offset;
    return reader->position;
}

static sf_count_t read_bytes(void* bytes, sf_count_t count, void* state) {
    khora_sound_reader* reader = state;
    count = count < reader->size - reader->position ? count : reader->size - reader->position;
    if (count > 0 && reader->lent.lent) {
        memcpy(bytes, reader->lent.bytes + reader->position, (size_t)count);
    } else if (count > 0) {
        count = pread(reader->descriptor, bytes, (size_t)count, reader->position);
    }
    count = count > 0 ? count : 0;
    reader->position += count;
    return count;
}

static char speaker_of(int place) {
    switch (place) {
    case SF_CHANNEL_MAP_LEFT:
    case SF_CHANNEL_MAP_FRONT_LEFT:
    case SF_CHANNEL_MAP_FRONT_LEFT_OF_CENTER:
        return 'L';
    case SF_CHANNEL_MAP_RIGHT:
    case SF_CHANNEL_MAP_FRONT_RIGHT:
    case SF_CHANNEL_MAP_FRONT_RIGHT_OF_CENTER:
        return 'R';
    case SF_CHANNEL_MAP_REAR_LEFT:
    case SF_CHANNEL_MAP_SIDE_LEFT:
    case SF_CHANNEL_MAP_TOP_FRONT_LEFT:
    case SF_CHANNEL_MAP_TOP_REAR_LEFT:
        return 'l';
    case SF_CHANNEL_MAP_REAR_RIGHT:
    case SF_CHANNEL_MAP_SIDE_RIGHT:
    case SF_CHANNEL_MAP_TOP_FRONT_RIGHT:
    case SF_CHANNEL_MAP_TOP_REAR_RIGHT:
        return 'r';
    case SF_CHANNEL_MAP_LFE:
        return '-';
    default:
        return 'C';
    }
}

static void choose_downmix(khora_sound_reader* reader, const SF_INFO* format) {
    khora_downmix_init(&reader->downmix, format->channels, (format->format & SF_FORMAT_TYPEMASK) == SF_FORMAT_OGG);
    int places[KHORA_MAX_SOUND_CHANNELS];
    bool has_map = sf_command(reader->handle, SFC_GET_CHANNEL_MAP_INFO, places, format->channels * (int)sizeof(int));
    bool is_ambisonic = sf_command(reader->handle, SFC_WAVEX_GET_AMBISONIC, nullptr, 0) == SF_AMBISONIC_B_FORMAT;
    for (int i = 0; i < format->channels; i++) {
        if (is_ambisonic) {
            khora_downmix_place(&reader->downmix, i, "C-"[i > 0]); // Its first channel hears all directions.
        } else if (has_map) {
            khora_downmix_place(&reader->downmix, i, speaker_of(places[i]));
        }
    }
}

static khora_result open_bytes(khora_sound_reader* reader, const char* path, khora_error* error) {
    size_t size = 0;
    khora_result result = reader->settings->files.open != nullptr
                              ? khora_file_open(reader->settings, path, &reader->lent, nullptr, error)
                              : khora_file_open_descriptor(reader->settings, path, &reader->descriptor, &size, error);
    reader->size = (sf_count_t)(reader->lent.lent ? reader->lent.size : size);
    return result;
}

// Some encoders cannot go back to write the length.
static sf_count_t count_frames(khora_sound_reader* reader, int channels) {
    sf_count_t frames = 0;
    for (sf_count_t count = 1; count > 0 && frames <= KHORA_MAX_SOUND_FRAMES; frames += count) {
        count = sf_readf_float(reader->handle, reader->batch, BATCH_SAMPLES / channels);
    }
    return frames;
}

static khora_result open_decoder(khora_sound_reader* reader, SF_INFO* format, khora_error* error) {
    SF_VIRTUAL_IO callbacks = {.get_filelen = get_size, .seek = seek, .read = read_bytes, .tell = get_position};
    *format = (SF_INFO){};
    reader->position = 0;
    reader->handle = sf_open_virtual(&callbacks, SFM_READ, format, reader);
    if (reader->handle == nullptr) {
        return khora_fail(error, KHORA_ERROR_FORMAT, "it cannot be read as a sound: %s", sf_strerror(nullptr));
    }
    return KHORA_OK;
}

static khora_result measure(khora_sound_reader* reader, khora_sound* info, khora_error* error) {
    SF_INFO format;
    khora_result result = open_decoder(reader, &format, error);
    if (result != KHORA_OK) {
        return result;
    }
    if (format.samplerate > KHORA_MAX_SAMPLE_RATE || format.channels > KHORA_MAX_SOUND_CHANNELS) {
        return khora_fail(error, KHORA_ERROR_LIMIT, "its %d channels at %d Hz are over the limit of %d at %d Hz",
                          format.channels, format.samplerate, KHORA_MAX_SOUND_CHANNELS, KHORA_MAX_SAMPLE_RATE);
    }
    choose_downmix(reader, &format);
    sf_count_t frames = format.frames;
    if (frames == SF_COUNT_MAX) {
        frames = info->frames > 0 ? (sf_count_t)info->frames : count_frames(reader, format.channels);
        sf_close(reader->handle);
        result = open_decoder(reader, &format, error);
    }
    if (frames <= 0) {
        return khora_fail(error, KHORA_ERROR_FORMAT, "it has no samples");
    }
    if (frames > KHORA_MAX_SOUND_FRAMES) {
        return khora_fail(error, KHORA_ERROR_LIMIT, "it is over the limit of %d frames", KHORA_MAX_SOUND_FRAMES);
    }
    info->sample_rate = format.samplerate;
    info->channels = format.channels > 1 ? 2 : 1;
    info->frames = (size_t)frames;
    return result;
}

khora_sound_reader* khora_sound_reader_open(const khora_asset_settings* settings, const char* path, khora_sound* info,
                                            khora_error* error) {
    khora_sound_reader* reader = khora_allocate(&settings->allocator, 1, sizeof *reader);
    if (reader == nullptr) {
        khora_fail(error, KHORA_ERROR_OUT_OF_MEMORY, "out of memory for a decoder");
        return nullptr;
    }
    reader->settings = settings;
    reader->descriptor = -1;
    if (open_bytes(reader, path, error) != KHORA_OK || measure(reader, info, error) != KHORA_OK) {
        khora_sound_reader_close(reader);
        return nullptr;
    }
    return reader;
}

void khora_sound_reader_close(khora_sound_reader* reader) {
    if (reader == nullptr) {
        return;
    }
    if (reader->handle != nullptr) {
        sf_close(reader->handle);
    }
    if (reader->descriptor >= 0) {
        close(reader->descriptor);
    }
    khora_file_close(reader->settings, &reader->lent);
    khora_release(&reader->settings->allocator, reader);
}

khora_result khora_sound_reader_seek(khora_sound_reader* reader, size_t frame, khora_error* error) {
    // An MP3 frame needs bits from those before it, so decoding starts early.
    sf_count_t lead = frame < LEAD_FRAMES ? (sf_count_t)frame : LEAD_FRAMES;
    if (sf_seek(reader->handle, (sf_count_t)frame - lead, SEEK_SET) < 0) {
        return khora_fail(error, KHORA_ERROR_FORMAT, "cannot go to frame %zu: %s", frame, sf_strerror(reader->handle));
    }
    sf_count_t batch_frames = BATCH_SAMPLES / reader->downmix.channels;
    for (; lead > 0; lead -= batch_frames) {
        sf_readf_float(reader->handle, reader->batch, lead < batch_frames ? lead : batch_frames);
    }
    return KHORA_OK;
}

khora_result khora_sound_reader_read(khora_sound_reader* reader, float* const* channels, size_t offset, size_t* frames,
                                     khora_error* error) {
    size_t wanted = *frames;
    size_t batch_frames = BATCH_SAMPLES / (size_t)reader->downmix.channels;
    for (*frames = 0; *frames < wanted;) {
        size_t asked = wanted - *frames < batch_frames ? wanted - *frames : batch_frames;
        sf_count_t count = sf_readf_float(reader->handle, reader->batch, (sf_count_t)asked);
        if (sf_error(reader->handle) != SF_ERR_NO_ERROR) {
            return khora_fail(error, KHORA_ERROR_FORMAT, "it is damaged: %s", sf_strerror(reader->handle));
        }
        if (count <= 0) {
            break;
        }
        khora_downmix_apply(&reader->downmix, reader->batch, (size_t)count, channels, offset + *frames);
        *frames += (size_t)count;
    }
    return KHORA_OK;
}

static khora_result write_header(khora_sound_writer* writer, khora_error* error) {
    SF_INFO format = {.samplerate = writer->sample_rate, .channels = 2, .format = SF_FORMAT_WAV | SF_FORMAT_PCM_16};
    writer->handle = sf_open_fd(writer->descriptor, SFM_WRITE, &format, SF_TRUE);
    writer->descriptor = -1;
    if (writer->handle == nullptr) {
        return khora_fail(error, KHORA_ERROR_IO, "%s", sf_strerror(nullptr));
    }
    sf_command(writer->handle, SFC_SET_UPDATE_HEADER_AUTO, nullptr, SF_TRUE);
    return KHORA_OK;
}

static khora_result replace_contents(khora_sound_writer* writer, khora_error* error) {
    return ftruncate(writer->descriptor, 0) == 0 ? write_header(writer, error) : khora_fail_with_errno(error);
}

khora_sound_writer* khora_sound_writer_open(const khora_allocator* allocator, const char* path, int sample_rate,
                                            khora_error* error) {
    khora_sound_writer* writer = khora_allocate(allocator, 1, sizeof *writer);
    if (writer == nullptr) {
        khora_fail(error, KHORA_ERROR_OUT_OF_MEMORY, "out of memory for an encoder");
        return nullptr;
    }
    writer->allocator = allocator;
    writer->sample_rate = sample_rate;
    writer->descriptor = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    if (writer->descriptor < 0) {
        khora_fail_with_errno(error);
        khora_release(allocator, writer);
        return nullptr;
    }
    // A program that fails to start must not cost an earlier recording, so that stays until there are samples.
    struct stat status;
    bool has_contents = fstat(writer->descriptor, &status) == 0 && status.st_size > 0;
    if (!has_contents && write_header(writer, error) != KHORA_OK) {
        khora_release(allocator, writer);
        return nullptr;
    }
    return writer;
}

khora_result khora_sound_writer_write(khora_sound_writer* writer, const float* samples, size_t frames,
                                      khora_error* error) {
    if (writer->frames + frames > MOST_WAV_FRAMES) {
        return khora_fail(error, KHORA_ERROR_LIMIT, "it ends early, since a WAV file holds at most 4 GiB");
    }
    khora_result result = writer->handle == nullptr ? replace_contents(writer, error) : KHORA_OK;
    if (result != KHORA_OK) {
        return result;
    }
    writer->frames += frames;
    for (size_t done = 0; done < 2 * frames; done += BATCH_SAMPLES) {
        size_t count = 2 * frames - done < BATCH_SAMPLES ? 2 * frames - done : BATCH_SAMPLES;
        for (size_t i = 0; i < count; i++) {
            writer->batch[i] = (short)lrintf(samples[done + i] * INT16_MAX);
        }
        if (sf_write_short(writer->handle, writer->batch, (sf_count_t)count) != (sf_count_t)count) {
            return khora_fail(error, KHORA_ERROR_IO, "%s", sf_strerror(writer->handle));
        }
    }
    return KHORA_OK;
}

khora_result khora_sound_writer_close(khora_sound_writer* writer, khora_error* error) {
    int status = writer->handle != nullptr ? sf_close(writer->handle) : 0;
    if (writer->descriptor >= 0) {
        close(writer->descriptor);
    }
    khora_release(writer->allocator, writer);
    return status == 0 ? KHORA_OK : khora_fail(error, KHORA_ERROR_IO, "%s", sf_error_number(status));
}
